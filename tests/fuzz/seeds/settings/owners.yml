owners:
  rows-lost: [ada]
command: |
  make migrate
extensions: [a.so]
