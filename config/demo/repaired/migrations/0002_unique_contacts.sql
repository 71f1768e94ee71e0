CREATE TABLE contacts (
  id INTEGER PRIMARY KEY,
  address TEXT NOT NULL UNIQUE
);
INSERT INTO contacts (address) SELECT DISTINCT lower(contact) FROM customers;
ALTER TABLE customers ADD COLUMN contact_id INTEGER REFERENCES contacts (id);
UPDATE customers SET contact_id = (SELECT id FROM contacts WHERE address = lower(contact));
