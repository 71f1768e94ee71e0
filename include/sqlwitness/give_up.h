/* The last resort, for limits that are passed where nothing can return: inside an allocation, or
 * inside one instruction of SQLite. It ends the process. */
#ifndef SQLWITNESS_GIVE_UP_H
#define SQLWITNESS_GIVE_UP_H

/* The exit code of an incomplete check. */
enum { GAVE_UP = 3 };

/* Writes one line with the clause `why`. A signal handler may call it. */
_Noreturn void give_up(const char *why);
/* Where that line goes, instead of standard error. */
void give_up_tell(int descriptor);
/* The statement that is running, for that line. Borrows `file` until it is called with NULL. */
void give_up_near(const char *file, int line);

#endif
