promise: Version 1, which knows only `name`, keeps working.
version:
  read-user: SELECT name FROM users WHERE id = :id
  add-user: INSERT INTO users (name) VALUES (:name)
  rename-user: UPDATE users SET name = :name WHERE id = :id
