-- sqlwitness: accept data-dropped:users.name 0003_migrate.sql copied it to display_name
ALTER TABLE users DROP COLUMN name;
