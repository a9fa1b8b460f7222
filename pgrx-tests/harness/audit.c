/* Reports what ExecutorCheckPerms_hook is shown, as a NOTICE for each relation. */
#include "postgres.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

PG_MODULE_MAGIC;

void _PG_init(void);

static bool
report(Oid relation, AclMode privileges, Bitmapset *inserted, bool raises)
{
	const char *name = get_rel_name(relation);
	const char *denied = GetConfigOption("audit.deny", true, false);
	StringInfoData line;
	int			member = -1;

	initStringInfo(&line);
	appendStringInfo(&line, "audit: %s %s%s%s%s", name,
					 privileges & ACL_INSERT ? "a" : "", privileges & ACL_SELECT ? "r" : "",
					 privileges & ACL_UPDATE ? "w" : "", privileges & ACL_DELETE ? "d" : "");
	while ((member = bms_next_member(inserted, member)) >= 0)
		appendStringInfo(&line, " %s", get_attname(relation, member + FirstLowInvalidHeapAttributeNumber, false));
	ereport(NOTICE, errmsg("%s", line.data));

	if (denied == NULL || strcmp(denied, name) != 0)
		return true;
	if (raises)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE), errmsg("audit denies %s", name));
	return false;
}

#if PG_VERSION_NUM >= 160000
typedef RTEPermissionInfo Entry;

static bool
check(List *range_table, List *entries, bool raises)
#else
typedef RangeTblEntry Entry;

static bool
check(List *entries, bool raises)
#endif
{
	ListCell   *cell;

	foreach(cell, entries)
	{
		Entry	   *entry = lfirst(cell);

		if (entry->requiredPerms != 0 && !report(entry->relid, entry->requiredPerms, entry->insertedCols, raises))
			return false;
	}
	return true;
}

void
_PG_init(void)
{
	ExecutorCheckPerms_hook = check;
}
