/* Which model `propose` asks, and with what key. */
#ifndef SQLWITNESS_CLI_MODEL_OPTIONS_H
#define SQLWITNESS_CLI_MODEL_OPTIONS_H

#include "desk.h"

#include "sqlwitness/propose.h"

/* From --model, --base-url, --api and --timeout, then from the settings of a planned desk. */
bool model_options_read(const Desk *desk, Model *model);

#endif
