//! Runs a prepared `INSERT ... VALUES` of one row without setting up an executor, which costs more than the row.
//!
//! The values, defaults and casts come from PostgreSQL's own plan, and the row goes in as logical replication
//! puts it in, with its constraints, indexes and foreign keys. Any other table or plan is left to the statement.

use std::cell::RefCell;
use std::ptr::null_mut;

use pgrx::PgMemoryContexts;
use pgrx::pg_sys::{self, CachedPlan, ExprState, List, Node, NodeTag, Oid, PlannedStmt, Relation};

use super::catalog;
use super::spi::{Argument, Connection, Plan};

/// A plan's expressions, one for each column of the table, ready to run.
struct Compiled {
    /// Compiling checks the user's right to call each function.
    made_for: (pg_sys::SPIPlanPtr, i32, Oid),
    values: Option<Vec<*mut ExprState>>,
    _memory: Memory,
}

struct Memory(pg_sys::MemoryContext);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the context is this value's own. An error while compiling leaves it current, which it must not be.
        unsafe {
            if pg_sys::CurrentMemoryContext == self.0 {
                pg_sys::CurrentMemoryContext = pg_sys::CurTransactionContext;
            }
            pg_sys::MemoryContextDelete(self.0)
        }
    }
}

thread_local! {
    // Never dropped: the backend's memory is gone before its thread's locals are.
    static COMPILED: std::mem::ManuallyDrop<RefCell<Option<Compiled>>> = Default::default();
}

/// False if nothing was done, and the statement has to run.
pub fn try_insert(_: &Connection, plan: Plan, arguments: &[Argument]) -> bool {
    if !plan.takes(arguments) {
        return false;
    }
    // SAFETY: SPI is connected, and a valid cached plan holds the locks of its tables. After an error, the
    // transaction's abort releases the plan and the relation.
    COMPILED.with(|compiled| unsafe {
        // Auditing extensions watch statements through this hook. An index's function could call us again.
        let is_watched = (&raw const pg_sys::ExecutorCheckPerms_hook).read().is_some();
        let (false, Ok(mut compiled)) = (is_watched || pg_sys::XactReadOnly, compiled.try_borrow_mut()) else {
            return false;
        };
        let cached = pg_sys::SPI_plan_get_cached_plan(plan.pointer());
        let inserted = only_statement(cached).and_then(|statement| {
            let table = (*items::<pg_sys::RangeTblEntry>((*statement).rtable).next()?).relid;
            let relation = pg_sys::relation_open(table, pg_sys::NoLock as i32);
            let made_for = (plan.pointer(), (*cached).generation, pg_sys::GetUserId());
            let is_direct = is_plain(relation) && catalog::may(table, pg_sys::ACL_INSERT);
            if is_direct && compiled.as_ref().is_none_or(|compiled| compiled.made_for != made_for) {
                let memory = Memory(new_context());
                let values = PgMemoryContexts::For(memory.0).switch_to(|_| compile(statement, relation));
                *compiled = Some(Compiled { made_for, values, _memory: memory });
            }
            let values = compiled.as_ref().and_then(|compiled| compiled.values.as_ref()).filter(|_| is_direct);
            let inserted = values.map(|values| insert(relation, values, arguments));
            pg_sys::relation_close(relation, pg_sys::NoLock as i32);
            inserted
        });
        if !cached.is_null() {
            pg_sys::ReleaseCachedPlan(cached, pg_sys::CurrentResourceOwner);
        }
        inserted.is_some()
    })
}

fn new_context() -> pg_sys::MemoryContext {
    // SAFETY: the name outlives the context.
    unsafe {
        pg_sys::AllocSetContextCreateInternal(pg_sys::TopMemoryContext, c"schema_profile".as_ptr(), 0, 8192, 8192)
    }
}

/// # Safety
/// `list` is null, or a list of pointers to `T` that outlives the iterator.
unsafe fn items<T>(list: *const List) -> impl ExactSizeIterator<Item = *mut T> {
    // SAFETY: a list has `length` cells.
    unsafe {
        let length = list.as_ref().map_or(0, |list| list.length as usize);
        (0..length).map(move |index| (*(*list).elements.add(index)).ptr_value.cast())
    }
}

/// A rule can make several statements of one, or none.
///
/// # Safety
/// `cached` is null or a plan.
unsafe fn only_statement(cached: *mut CachedPlan) -> Option<*mut PlannedStmt> {
    // SAFETY: a plan's list holds planned statements.
    unsafe {
        let mut statements = items::<PlannedStmt>(cached.as_ref()?.stmt_list);
        statements.next().filter(|first| statements.len() == 0 && (**first).commandType == pg_sys::CmdType::CMD_INSERT)
    }
}

/// A heap with no rule, policy, partition bound or generated column, and no triggers but those of its constraints.
///
/// # Safety
/// `relation` is open.
unsafe fn is_plain(relation: Relation) -> bool {
    // SAFETY: an open relation has its catalog row and its descriptors.
    unsafe {
        let class = &*(*relation).rd_rel;
        let are_internal = |all: &pg_sys::TriggerDesc| {
            (0..all.numtriggers as usize).all(|index| (*all.triggers.add(index)).tgisinternal)
        };
        class.relkind as u8 == pg_sys::RELKIND_RELATION
            && class.relam == pg_sys::HEAP_TABLE_AM_OID
            && !(class.relhasrules || class.relrowsecurity || class.relispartition)
            && (*(*relation).rd_att).constr.as_ref().is_none_or(|constraints| !constraints.has_generated_stored)
            && (*relation).trigdesc.as_ref().is_none_or(are_internal)
    }
}

/// # Safety
/// `statement` is an INSERT into the open `relation`.
unsafe fn compile(statement: *mut PlannedStmt, relation: Relation) -> Option<Vec<*mut ExprState>> {
    // SAFETY: each node's tag is checked before it is read. The plan may be freed, so its expressions are copied.
    unsafe {
        let top = (*statement).planTree.as_ref().filter(|top| top.type_ == NodeTag::T_ModifyTable)?;
        let row = top.lefttree.as_ref().filter(|row| row.type_ == NodeTag::T_Result && row.lefttree.is_null())?;
        let entries = items::<pg_sys::TargetEntry>(row.targetlist);
        if entries.len() != (*(*relation).rd_att).natts as usize {
            return None;
        }
        let prepare = |entry: *mut pg_sys::TargetEntry| {
            let copy = || pg_sys::ExecInitExpr(pg_sys::copyObjectImpl((*entry).expr.cast()).cast(), null_mut());
            is_lasting((*entry).expr.cast()).then(copy)
        };
        entries.map(prepare).collect()
    }
}

/// Whether an expression, once compiled, holds for as long as its plan. A domain's checks, for one, do not.
///
/// # Safety
/// `node` is an expression.
unsafe fn is_lasting(node: *mut Node) -> bool {
    // SAFETY: the tag names the node's type.
    unsafe {
        match (*node).type_ {
            NodeTag::T_Const | NodeTag::T_Param | NodeTag::T_SQLValueFunction => true,
            NodeTag::T_RelabelType => is_lasting((*node.cast::<pg_sys::RelabelType>()).arg.cast()),
            NodeTag::T_FuncExpr => {
                let call = &*node.cast::<pg_sys::FuncExpr>();
                call.funcid.to_u32() < pg_sys::FirstGenbkiObjectId && items(call.args).all(|arg| is_lasting(arg))
            }
            _ => false,
        }
    }
}

/// # Safety
/// `relation` is open and locked for writing, `values` has an expression for each of its columns, and those take
/// `arguments`.
unsafe fn insert(relation: Relation, values: &[*mut ExprState], arguments: &[Argument]) {
    // SAFETY: all is allocated in the executor state, which is freed here or with the memory of a failed call.
    unsafe {
        pg_sys::CommandCounterIncrement();
        let state = pg_sys::CreateExecutorState();
        PgMemoryContexts::For((*state).es_query_cxt).switch_to(|_| {
            (*state).es_output_cid = pg_sys::GetCurrentCommandId(true);
            (*state).es_param_list_info = Argument::parameters(arguments);
            let context = pg_sys::CreateExprContext(state);
            let row = pg_sys::table_slot_create(relation, &raw mut (*state).es_tupleTable);
            for (column, &value) in values.iter().enumerate() {
                let evaluate = (*value).evalfunc.expect("a compiled expression can be run");
                let is_null = (*row).tts_isnull.add(column);
                *(*row).tts_values.add(column) =
                    pg_sys::ffi::pg_guard_ffi_boundary(|| evaluate(value, context, is_null));
            }
            pg_sys::ExecStoreVirtualTuple(row);

            let target = pg_sys::palloc0(size_of::<pg_sys::ResultRelInfo>()).cast();
            pg_sys::InitResultRelInfo(target, relation, 0, null_mut(), 0);
            (*state).es_opened_result_relations = pg_sys::lappend(null_mut(), target.cast());
            pg_sys::ExecOpenIndices(target, false);
            pg_sys::AfterTriggerBeginQuery();
            pg_sys::ExecSimpleRelationInsert(target, state, row);
            pg_sys::AfterTriggerEndQuery(state);
            pg_sys::ExecResetTupleTable((*state).es_tupleTable, false);
            pg_sys::ExecCloseResultRelations(state);
        });
        pg_sys::FreeExecutorState(state);
        pg_sys::CommandCounterIncrement();
    }
}
