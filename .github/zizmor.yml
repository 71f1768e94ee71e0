rules:
  unpinned-uses:
    config:
      policies:
        # The workflows to copy name this project by its release's tag.
        OWNER/sqlwitness/*: ref-pin
        "*": hash-pin
