CREATE TABLE new_customers (
  id INTEGER PRIMARY KEY,
  contact TEXT NOT NULL UNIQUE
);
INSERT OR IGNORE INTO new_customers (id, contact)
  SELECT id, lower(contact) FROM customers;
DROP TABLE customers;
ALTER TABLE new_customers RENAME TO customers;
