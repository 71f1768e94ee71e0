/* A receipt, read and then run again. Anyone can make its digests match, so they stop nothing
 * here: its schema, steps, rules and rows all reach the study and the judges. */
#include "fuzz.h"

#include "sqlwitness/rerun.h"

MUTATE_AS_JSON

void fuzz(Arena *arena, const TreeFile *input) {
    enum { SHORT_WORK = 200000 };
    Receipt receipt, again;
    Error error;
    if (!receipt_parse(arena, input->path, input->bytes, &receipt, &error)) {
        require_refusal(input, &error);
        return;
    }
    REQUIRE(!receipt.driver.extensions.count && !receipt.task.arm.executor);
    REQUIRE(receipt_matches(arena, &receipt, &receipt.finding));
    receipt.driver.sqlite = receipt.other_driver.sqlite = sqlite_builtin();
    receipt.driver.work_limit = receipt.other_driver.work_limit = SHORT_WORK;
    SearchResult result = {0};
    if (!receipt_rerun(arena, &receipt, &result, &error))
        return;
    EACH (const Finding, finding, &result.findings)
        REQUIRE(finding->subject && finding->migration && finding->headline &&
                finding->witness.sql);

    /* A receipt that we make is whole, whatever it holds. */
    SearchTask task = receipt.task;
    task.arm.driver = &receipt.driver;
    const char *made = receipt_make(arena, &task, &receipt.finding, receipt.approval);
    REQUIRE_OF(error.message, made && receipt_parse(arena, "again", made, &again, &error));
    REQUIRE(!again.altered.count && receipt_matches(arena, &again, &receipt.finding));
}
