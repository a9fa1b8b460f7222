"""Google's own analyzer resolves the names and types of BigQuery's statements."""

from datetime import datetime
from decimal import Decimal

import pytest

from calls import alter_steps, ddl, save
from loading import load
from samples.files import write

# The analyzer takes long to start.
pytestmark = pytest.mark.server_engine


def test_create_rebuild_measure_and_load(db, folder):
    from zetasql.api import Analyzer, CatalogBuilder
    from zetasql.types import (
        AnalyzerOptions,
        LanguageFeature,
        LanguageOptions,
        SimpleColumn,
        SimpleTable,
        ZetaSQLBuiltinFunctionOptions,
    )

    language = LanguageOptions.maximum_features()
    language.enabled_language_features.remove(LanguageFeature.FEATURE_CAST_DIFFERENT_ARRAY_TYPES)
    tables = []

    def resolve(statement):
        catalog = CatalogBuilder("c").with_builtin_functions(ZetaSQLBuiltinFunctionOptions(language_options=language))
        for table in tables:
            catalog.add_table(table)
        resolved = Analyzer(AnalyzerOptions(language_options=language), catalog.build()).analyze_statement(statement)
        if statement.startswith("CREATE"):
            columns = [SimpleColumn(name=it.name, type=it.type) for it in resolved.column_definition_list]
            tables.append(SimpleTable(name=resolved.name_path[-1], column=columns))

    noon = datetime(2024, 1, 2, 12)
    old = {"t": [1], "numbers": [[1]], "words": [[1]], "s": [{"b": 1}], "times": [[noon]], "n": ["1"]}
    new = {**old, "numbers": [[Decimal("1.5")]], "words": ["x"], "s": [{"a": [1], "b": 1}], "n": [1]}
    profile_id = save(db, write(folder / "f.parquet", old))
    [create] = ddl(db, profile_id, "bigquery")
    resolve(create)
    resolve(db.value("SELECT render_measure(%s, 'bigquery')", profile_id))

    [insert] = [it for it in load(db, profile_id, "bigquery", "gs://b/p/") if it.startswith("INSERT")]
    resolve(create.replace("`t`", insert.split()[-1], 1).replace("DATETIME", "TIMESTAMP"))
    resolve(insert)

    save(db, write(folder / "f.parquet", new))
    steps = alter_steps(db, profile_id, "bigquery", allow_breaking=True)
    assert [step["statement"].split()[0] for step in steps[:3]] == ["CREATE", "INSERT", "SELECT"]
    for step in steps[:3]:
        resolve(step["statement"])
