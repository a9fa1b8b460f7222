"""What the extension and its setup put into a database, as text that two databases can be compared by."""

from harness.database import Database

_DEFINITIONS = """
WITH object AS (
    SELECT classid, objid FROM pg_depend
     WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
       AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'schema_profile')
    UNION SELECT tableoid, oid FROM pg_proc WHERE pronamespace = 'public'::regnamespace
    UNION SELECT tableoid, oid FROM pg_class WHERE relnamespace = 'public'::regnamespace
)
SELECT pg_describe_object(classid, objid, 0) AS name,
       concat_ws(E'\\n',
           (SELECT 'member' FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = (o.classid, o.objid, 'e')),
           (SELECT description FROM pg_description WHERE (classoid, objoid, objsubid) = (classid, objid, 0)),
           CASE WHEN p.prokind <> 'a' THEN pg_get_functiondef(p.oid) END, p.proacl, c.relacl, c.reloptions,
           pg_get_viewdef(c.oid), pg_get_indexdef(c.oid),
           (SELECT string_agg(concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull,
                                        pg_get_expr(adbin, adrelid)), ', ' ORDER BY attnum)
              FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
             WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
           (SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY conname) FROM pg_constraint
             WHERE conrelid = c.oid),
           (SELECT string_agg(pg_get_triggerdef(oid), ', ' ORDER BY tgname) FROM pg_trigger
             WHERE tgrelid = c.oid AND NOT tgisinternal)) AS definition
  FROM object o
  LEFT JOIN pg_proc p ON (p.tableoid, p.oid) = (classid, objid)
  LEFT JOIN pg_class c ON (c.tableoid, c.oid) = (classid, objid)
"""


def definitions(db: Database) -> dict[str, str]:
    return {row["name"]: row["definition"] for row in db.rows(_DEFINITIONS)}
