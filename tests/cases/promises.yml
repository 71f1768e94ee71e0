- name: like-underscore-matches-anything
  schema: CREATE TABLE flags (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
  migration: DELETE FROM flags WHERE name LIKE 'tmp_%';
  promise: {keeps: {before: "SELECT id FROM flags WHERE substr(name, 1, 4) <> 'tmp_'"}}
  finds: {"promise-broken:rule": 1}
  fix: {"LIKE 'tmp_%'": "GLOB 'tmp_*'"}
- name: integer-division
  schema: CREATE TABLE laps (id INTEGER PRIMARY KEY, ms INTEGER NOT NULL CHECK (ms BETWEEN 1 AND 999999));
  migration: ALTER TABLE laps ADD COLUMN seconds REAL; UPDATE laps SET seconds = ms / 1000;
  promise: {never: "SELECT id FROM laps WHERE round(seconds * 1000) <> ms"}
  finds: {"promise-broken:rule": 1}
  fix: {"/ 1000": "/ 1000.0"}
- name: chained-remap
  schema: CREATE TABLE bugs (id INTEGER PRIMARY KEY, rank INTEGER NOT NULL CHECK (rank IN (1, 2, 3)));
  migration: UPDATE bugs SET rank = 3 WHERE rank = 1; UPDATE bugs SET rank = 1 WHERE rank = 3;
  promise: {same: {before: "SELECT id, 4 - rank FROM bugs", after: "SELECT id, rank FROM bugs"}}
  finds: {"promise-broken:rule": 1}
  fix: {"rank = 3 WHERE rank = 1; UPDATE bugs SET rank = 1 WHERE rank = 3": "rank = 4 - rank"}
- name: text-order-of-numbers
  schema: CREATE TABLE builds (id INTEGER PRIMARY KEY, app TEXT NOT NULL, number TEXT NOT NULL, UNIQUE (app, number));
  migration: DELETE FROM builds WHERE number < (SELECT max(number) FROM builds AS b WHERE b.app = builds.app);
  promise:
    same: {before: "SELECT app, max(CAST(number AS INTEGER)) FROM builds GROUP BY app"}
    assume: [{table: builds, where: "number GLOB '[1-9]*' AND number NOT GLOB '*[^0-9]*' AND length(number) < 6"}]
  finds: {"promise-broken:rule": 2}
  fix: {"number < (SELECT max(number)": "number + 0 < (SELECT max(number + 0)"}
- name: sum-over-two-joins
  schema: |
    CREATE TABLE orders (id INTEGER PRIMARY KEY);
    CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders, cents INTEGER NOT NULL CHECK (cents BETWEEN 1 AND 9999));
    CREATE TABLE parcels (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders);
  migration: |
    CREATE TABLE totals AS SELECT l.order_id, sum(l.cents) AS cents FROM lines l
    LEFT JOIN parcels p ON p.order_id = l.order_id GROUP BY l.order_id;
  promise: {same: {before: "SELECT order_id, sum(cents) FROM lines GROUP BY 1", after: "SELECT * FROM totals"}}
  finds: {"promise-broken:rule": 4}
  fix: {"LEFT JOIN parcels p ON p.order_id = l.order_id": ""}
- name: ties-in-a-ranking
  schema: CREATE TABLE cards (id INTEGER PRIMARY KEY, deck INTEGER NOT NULL, made DATETIME NOT NULL);
  migration: |
    ALTER TABLE cards ADD COLUMN position INTEGER;
    UPDATE cards SET position = (SELECT count(*) FROM cards c WHERE c.deck = cards.deck AND c.made < cards.made);
  promise: {never: "SELECT deck FROM cards GROUP BY deck, position HAVING count(*) > 1"}
  finds: {"promise-broken:rule": 2}
  fix: {"c.made < cards.made": "(c.made, c.id) < (cards.made, cards.id)"}
- name: one-level-of-a-tree
  schema: CREATE TABLE nodes (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES nodes CHECK (parent < id));
  migration: |
    ALTER TABLE nodes ADD COLUMN root INTEGER;
    UPDATE nodes SET root = coalesce((SELECT coalesce(p.parent, p.id) FROM nodes p WHERE p.id = nodes.parent), id);
  promise: {never: "SELECT n.id FROM nodes n JOIN nodes r ON r.id = n.root WHERE r.parent NOT NULL"}
  finds: {"promise-broken:rule": 4}
- name: trim-takes-a-set-of-characters
  schema: CREATE TABLE hosts (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
  migration: UPDATE hosts SET name = ltrim(name, 'www.') WHERE name GLOB 'www.*';
  promise: {keeps: {before: "SELECT id, substr(name, 5) FROM hosts WHERE name GLOB 'www.*'", after: "SELECT id, name FROM hosts"}}
  finds: {"promise-broken:rule": 1}
  fix: {"ltrim(name, 'www.')": "substr(name, 5)"}
- name: join-on-a-plain-column
  schema: |
    CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE COLLATE NOCASE);
    CREATE TABLE invites (id INTEGER PRIMARY KEY, sent_to TEXT NOT NULL);
  migration: |
    ALTER TABLE invites ADD COLUMN user_id INTEGER;
    UPDATE invites SET user_id = (SELECT id FROM users u WHERE invites.sent_to = u.email);
  promise: {never: "SELECT i.id FROM invites i JOIN users u ON u.email = i.sent_to WHERE i.user_id IS NOT u.id"}
  finds: {"promise-broken:rule": 2}
  fix: {"invites.sent_to = u.email": "u.email = invites.sent_to"}
- name: assumption-needs-children
  schema: |
    CREATE TABLE orders (id INTEGER PRIMARY KEY, count INTEGER NOT NULL);
    CREATE TABLE lines (id INTEGER PRIMARY KEY, order_id INTEGER NOT NULL REFERENCES orders);
  migration: ALTER TABLE orders ADD COLUMN first INTEGER; UPDATE orders SET first = (SELECT min(id) FROM lines WHERE order_id = orders.id);
  promise:
    never: SELECT id FROM orders WHERE first IS NULL OR count < 1
    assume:
      - {table: orders, where: "EXISTS (SELECT 1 FROM lines WHERE order_id = orders.id)"}
      - {table: orders, where: "count = (SELECT count(*) FROM lines WHERE order_id = orders.id)"}
- name: check-left-out-of-a-rebuild
  schema: CREATE TABLE prices (id INTEGER PRIMARY KEY, cents INTEGER NOT NULL CHECK (cents > 0));
  migration: |
    CREATE TABLE p (id INTEGER PRIMARY KEY, cents INTEGER NOT NULL);
    INSERT INTO p SELECT * FROM prices; DROP TABLE prices; ALTER TABLE p RENAME TO prices;
  promise: {rejects: "UPDATE prices SET cents = 0"}
  finds: {"promise-broken:rule": 1}
  fix: {"NOT NULL": "NOT NULL CHECK (cents > 0)"}
