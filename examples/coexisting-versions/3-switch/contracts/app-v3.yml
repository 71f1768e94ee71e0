promise: Version 3, which knows only `display_name`, keeps working.
version:
  read-user: SELECT display_name FROM users WHERE id = :id
  add-user: INSERT INTO users (display_name) VALUES (:name)
  rename-user: UPDATE users SET display_name = :name WHERE id = :id
