/* sqlwitness never has libgit2 use the network, yet git_libgit2_init parses every certificate of
 * the system, which takes longer than a small check. Where libgit2 is linked as an archive,
 * cmake/Dependencies.cmake puts this in place of its network's set-up. */
int libgit2_skip_network(void);

int libgit2_skip_network(void) {
    return 0;
}
