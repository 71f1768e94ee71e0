-- +goose Up
-- +goose ENVSUB ON
-- +goose StatementBegin
CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT '${name}'; END;
-- +goose StatementEnd
DELETE FROM goose_db_version; -- note
-- +goose Down
DROP TRIGGER g;
