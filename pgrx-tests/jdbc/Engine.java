import java.nio.charset.StandardCharsets;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ELTMaestro's saveSchemaProfile: lookup, prior lengths, upsert, clear, add. */
final class Engine {
    /** MIXED binds ids and lengths with setLong, and orders and scales with setInt. */
    enum Binding { INT, LONG, MIXED }

    /** The engine's source is not available, so every way in which it may use the driver is a style. */
    record Style(boolean escape, Binding binding, boolean batch, boolean autocommit) {}

    record Column(String name, String type, String expression, Integer measured, Integer scale) {}

    record Profile(String name, String path, String object, String user, String arguments, List<Column> columns) {}

    final List<String> warnings = new ArrayList<>();

    private final Connection connection;
    private final Style style;
    private final int idType;
    private final int orderType;

    Engine(Connection connection, Style style) throws SQLException {
        this.connection = connection;
        this.style = style;
        idType = style.binding() == Binding.INT ? Types.INTEGER : Types.BIGINT;
        orderType = style.binding() == Binding.LONG ? Types.BIGINT : Types.INTEGER;
        connection.setAutoCommit(style.autocommit());
    }

    long save(Profile profile) throws SQLException {
        long found = lookUp(profile.name());
        Map<String, Integer> prior = priorLengths(found);
        long id = upsert(found, profile);
        clear(id);
        add(id, profile.columns(), prior);
        if (!style.autocommit()) connection.commit();
        return id;
    }

    private long lookUp(String name) throws SQLException {
        String sql = "select profile_id from t_sql_profile_table where profile_name = ?";
        try (PreparedStatement query = connection.prepareStatement(sql)) {
            query.setString(1, encode(name));
            ResultSet rows = query.executeQuery();
            return rows.next() ? rows.getLong(1) : 0;
        }
    }

    private Map<String, Integer> priorLengths(long id) throws SQLException {
        String sql = "select column_name, column_length from v_sql_profile_column where profile_id = ?";
        try (PreparedStatement query = connection.prepareStatement(sql)) {
            bind(query, 1, id, idType);
            Map<String, Integer> lengths = new HashMap<>();
            for (ResultSet rows = query.executeQuery(); rows.next(); ) lengths.put(rows.getString(1), rows.getInt(2));
            return lengths;
        }
    }

    private long upsert(long id, Profile profile) throws SQLException {
        String[] texts = {
            "PARQUET", encode(profile.name()), encode(profile.path()), encode(profile.object()),
            profile.user(), profile.user(), profile.arguments(),
        };
        try (PreparedStatement call = prepare("? = ", "upsert_t_sql_profile_table(?, ?, ?, ?, ?, ?, ?, ?)")) {
            int index = style.escape() ? 2 : 1;
            bind(call, index, id, idType);
            for (String text : texts) call.setString(++index, text);
            if (call instanceof CallableStatement callable) {
                callable.registerOutParameter(1, idType);
                callable.execute();
                keepWarnings(call);
                return idType == Types.INTEGER ? callable.getInt(1) : callable.getLong(1);
            }
            ResultSet rows = call.executeQuery();
            keepWarnings(call);
            rows.next();
            // Unlike getLong, the cast fails if the function returns another type.
            return idType == Types.INTEGER ? (Integer) rows.getObject(1) : (Long) rows.getObject(1);
        }
    }

    private void clear(long id) throws SQLException {
        try (PreparedStatement call = prepare("", "clear_t_sql_profile_columns(?)")) {
            bind(call, 1, id, idType);
            execute(call);
        }
    }

    private void add(long id, List<Column> columns, Map<String, Integer> prior) throws SQLException {
        try (PreparedStatement call = prepare("", "add_t_sql_profile_column(?, ?, ?, ?, ?, ?, ?)")) {
            int order = 0;
            for (Column column : columns) {
                bind(call, 1, id, idType);
                bind(call, 2, ++order, orderType);
                call.setString(3, encode(column.name()));
                call.setString(4, encode(column.type()));
                call.setString(5, encode(column.expression()));
                bind(call, 6, grow(prior.getOrDefault(column.name(), 0), column.measured()), idType);
                bind(call, 7, column.scale(), orderType);
                if (style.batch()) call.addBatch();
                else execute(call);
            }
            if (style.batch()) {
                call.executeBatch();
                keepWarnings(call);
            }
        }
    }

    private PreparedStatement prepare(String result, String call) throws SQLException {
        return style.escape()
            ? connection.prepareCall("{" + result + "call " + call + "}")
            : connection.prepareStatement("select " + call);
    }

    /** The driver allows executeUpdate on a void function only in the escape syntax. */
    private void execute(PreparedStatement call) throws SQLException {
        if (style.escape()) call.executeUpdate();
        else call.execute();
        keepWarnings(call);
    }

    private void keepWarnings(Statement statement) throws SQLException {
        for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
            warnings.add(warning.getMessage());
        }
    }

    private static void bind(PreparedStatement statement, int index, Number value, int type) throws SQLException {
        if (value == null) statement.setNull(index, type);
        else if (type == Types.INTEGER) statement.setInt(index, value.intValue());
        else statement.setLong(index, value.longValue());
    }

    private static Integer grow(int prior, Integer measured) {
        if (measured == null) return null;
        int length = 16;
        while (length < Math.max(prior, measured)) length *= 2;
        return Math.min(length, 65532);
    }

    private static String encode(String text) {
        return text == null ? null : Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }
}
