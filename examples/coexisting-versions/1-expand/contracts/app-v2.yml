promise: Version 2, which reads `name` and writes both columns, keeps working.
version:
  read-user: SELECT name FROM users WHERE id = :id
  add-user: INSERT INTO users (name, display_name) VALUES (:name, :name)
  rename-user: UPDATE users SET name = :name, display_name = :name WHERE id = :id
