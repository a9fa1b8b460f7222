-- DuckDB: rows $first onwards of a made-up order table, with the mix of columns that a JDBC extract has.

-- Uniform in [0, bound), and a function of the row and the label alone, so that threads cannot change the data.
CREATE MACRO draw(n, label, bound) AS (hash(n::VARCHAR || label) % bound::UBIGINT)::BIGINT;
CREATE MACRO pick(n, label, choices) AS choices[1 + draw(n, label, len(choices))];

SELECT
    id: n,
    customer_id: draw(n, 'customer', 100_000)::INTEGER,
    store_id: draw(n, 'store', 300)::SMALLINT,
    order_ref: md5(n::VARCHAR)::UUID::VARCHAR,
    email: format('user{}@example.com', draw(n, 'email', 900_000)),
    full_name: format(
        '{} {}',
        pick(n, 'name', ['Zoë', 'Müller', '山田', 'Olúwadámilọ́lá', 'Smith', 'Иванова']),
        draw(n, 'namesake', 3000)
    ),
    address: format('{} {}Street', draw(n, 'house', 9999), repeat('Long ', draw(n, 'street', 5))),
    city: format('City {}', draw(n, 'city', 2000)),
    country: pick(n, 'country', ['BR', 'DE', 'JP', 'NG', 'US']),
    zip: format('{:05d}', draw(n, 'zip', 20_000)),
    status: pick(n, 'status', ['NEW', 'PAID', 'RETURNED', 'SHIPPED']),
    channel: pick(n, 'channel', ['phone', 'store', 'web']),
    sku: format('SKU-{}', draw(n, 'sku', 8000)),
    -- One row in twenty has a note, of 32 to 384 bytes.
    note: if(draw(n, 'noted', 20) = 0, repeat(md5('note' || n), 1 + draw(n, 'note', 12)), NULL),
    quantity: draw(n, 'quantity', 50)::INTEGER,
    amount: (draw(n, 'amount', 10_000_000) / 100)::DECIMAL(18, 2),
    fx_rate: (draw(n, 'rate', 100_000) / 10_000)::DECIMAL(38, 10),
    -- Doubles of both kinds: these all print short, and nearly every score prints long.
    weight: draw(n, 'weight', 100_000) / 100,
    score: draw(n, 'score', 1_000_000_007) / 1_000_000_007,
    is_gift: draw(n, 'gift', 2) = 1,
    order_date: DATE '2020-01-01' + draw(n, 'ordered', 2000)::INTEGER,
    -- Likewise timestamps: whole seconds, and fractions.
    created_at: TIMESTAMP '2020-01-01' + to_seconds(draw(n, 'created', 170_000_000)),
    updated_at: TIMESTAMP '2020-01-01' + to_microseconds(draw(n, 'updated', 170_000_000_000_000)),
    eltm_txid: 1_000_000 + n // 100_000
FROM range($first, $first + $count) AS numbers(n)
