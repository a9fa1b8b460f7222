CREATE FUNCTION render_report(profile_id bigint DEFAULT NULL, options jsonb DEFAULT '{}')
RETURNS text LANGUAGE c AS 'MODULE_PATHNAME', 'render_report_wrapper';
COMMENT ON FUNCTION render_report(bigint, jsonb) IS 'Gives one profile, or all, as a self-contained HTML page.';

