/* An audit's part of the document and of the JSON. Each does nothing for any other report. */
#ifndef SQLWITNESS_REPORT_AUDIT_H
#define SQLWITNESS_REPORT_AUDIT_H

#include "codec.h"
#include "document.h"

extern const char *const STAGE_NAMES[AUDIT_STAGES], *const STATUS_NAMES[AUDIT_PASSED + 1];

/* The seven stages and the result, which stand in place of the title. */
void document_add_stages(Document *document);
/* Survivors, drafts and equivalent mutants. */
void document_add_mutants(Document *document);
void code_audit(const Codec *outer, Report *report);

#endif
