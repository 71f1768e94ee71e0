CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  contact TEXT NOT NULL UNIQUE
);

CREATE TABLE chargebacks (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  amount_cents INTEGER NOT NULL
);
