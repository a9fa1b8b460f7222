import java.util.List;

/** What a made-up job saves on each of its runs. Each has enough columns for the driver to prepare on the server. */
final class Jobs {
    static Engine.Profile profile(String job, int run) {
        // Past 57 bytes, where PostgreSQL's base64 would break the line and Java's does not.
        String path = "mssql_production.Lagerbestände_und_Aufträge.dbo.注文";
        String name = job + "." + path;
        return switch (run) {
            case 1 -> new Engine.Profile(name, path, "注文", "alice", "fileFormat=Parquet;compression=snappy", FIRST);
            case 2 -> new Engine.Profile(name, null, null, "bob", null, SECOND);
            default -> throw new IllegalArgumentException("there is no run " + run);
        };
    }

    private static final List<Engine.Column> FIRST = List.of(
        column("OrderID", "4|INTEGER", 7, 0),
        column("Straße Nr.", "12|VARCHAR", 100, 0),
        column("Customer", "-9|NVARCHAR", 20, 0),
        column("Total", "3|DECIMAL", 12, 4),
        column("Dropped", "-7|BIT", 5, 0),
        new Engine.Column("Unmeasured", "-3|VARBINARY", null, null, null),
        column("Notes", "2011|NCLOB", 1_000_000, 0),
        column("eltm_txid", "-5|BIGINT", 13, 0));

    private static final List<Engine.Column> SECOND = List.of(
        column("OrderID", "-5|BIGINT", 11, 0),
        column("Straße Nr.", "12|VARCHAR", 3, 0),
        column("Customer", "-9|NVARCHAR", 200, 0),
        new Engine.Column("Unmeasured", "-3|VARBINARY", null, null, null),
        column("Notes", "2011|NCLOB", 10, 0),
        column("it's \"new\"", "-155|DATETIMEOFFSET", 34, 7),
        column("eltm_txid", "-5|BIGINT", 13, 0));

    private static Engine.Column column(String name, String type, int measured, int scale) {
        return new Engine.Column(name, type, "cast(unbase64(`" + name + "`) as string)", measured, scale);
    }
}
