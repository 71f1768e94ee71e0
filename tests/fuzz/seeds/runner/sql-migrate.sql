-- +migrate Up
BEGIN;
VACUUM;
-- +migrate Down
PRAGMA foreign_keys=OFF;
