promise: Every chargeback still resolves through its original customer id.
keeps:
  before: |
    SELECT k.id, c.id FROM chargebacks k JOIN customers c ON c.id = k.customer_id
