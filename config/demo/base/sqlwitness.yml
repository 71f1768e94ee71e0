transaction: per-file
foreign_keys: off
