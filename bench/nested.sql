-- DuckDB: the made-up orders, as a document store would export them.
SELECT
    id,
    status,
    customer: {'name': full_name, 'email': email, 'address': {'street': address, 'city': city, 'zip': zip}},
    items: [
        {'sku': sku || line, 'quantity': (quantity + line)::INTEGER, 'price': (amount / (1 + line))::DECIMAL(18, 2)}
        FOR line IN range(1 + customer_id % 6)
    ],
    tags: [channel, country, status][:store_id % 4],
    attributes: if(is_gift, MAP {'wrap': channel, 'note': note}, NULL),
    updated_at
FROM orders
