\echo Use "CREATE EXTENSION schema_profile" to load this file. \quit

-- The extension owns code and views, never storage: nothing here creates, reads or grants on a table. So no DROP
-- EXTENSION can remove a row, and a restore, which runs this before any table exists, gives the same objects.

