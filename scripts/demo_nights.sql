-- Two nights of `make demo`. The folder inbox has one file, and delivery is the one that arrives next.
SELECT save_profile('payments', :'inbox') \gset
\set ECHO queries

\echo
\echo 'The first night creates the table:'
SELECT * FROM sync_profile(find_profile('payments'), 'payments');

\setenv DEMO_INBOX :inbox
\setenv DEMO_DELIVERY :delivery
\! cp -p "$DEMO_DELIVERY" "$DEMO_INBOX"
\echo 'The second night loads the one new file, and follows its drift:'
SELECT * FROM sync_profile(find_profile('payments'), 'payments');
SELECT column_name, change, severity FROM v_sql_profile_drift WHERE profile_name = 'payments' AND is_latest;

\echo 'Run again, it loads nothing twice:'
SELECT * FROM sync_profile(find_profile('payments'), 'payments');
