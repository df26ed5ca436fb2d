# Order lines from a Parquet dataset, with customers and products from CSV. The data is made up.
name: orders
schema: shop

sources:
  customers:
    location: data/customers
    format: csv
    mode: log
    metadata:
      columns:
        - { name: customer_id, type: int32, nullable: false }
        - { name: company, type: string, maxLength: 100 }
        - { name: segment, type: string, maxLength: 20 }
        - { name: changed_on, type: date32, nullable: false }
  products:
    location: data/products.csv
    format: csv
    csv: { delimiter: ";" }
    mode: mirror
    metadata:
      columns:
        - { name: sku, type: string, maxLength: 20, nullable: false }
        - { name: product, type: string, maxLength: 100 }
        - { name: category, type: string, maxLength: 40 }
  order_lines:
    location: data/order_lines
    format: parquet
    mode: mirror
    metadata:
      columns:
        - { name: order_id, type: int64, nullable: false }
        - { name: line, type: int32, nullable: false }
        - { name: customer_id, type: int32 }
        - { name: sku, type: string, maxLength: 20 }
        - { name: quantity, type: int32, nullable: false }
        - { name: unit_price, type: "decimal128(8,2)", nullable: false }
        - { name: order_date, type: date32, nullable: false }
      partitions: [order_date]

dimensions:
  customer:
    source: customers
    key: [customer_id]
    surrogateKey: customer_key
    rule: { history: changed_on }
    columns: { customer_id: customer_id, company: company, segment: segment }
    distribution: all
  product:
    source: products
    key: [sku]
    surrogateKey: product_key
    rule: most_frequent
    columns: { sku: sku, name: product, category: category }
    unknown: { name: Unknown product, category: Unknown }
    distribution: all
  calendar:
    source: order_lines
    key: order_date
    time: order_date
    distribution: all

facts:
  sales:
    source: order_lines
    grain: [order_id, line]
    columns:
      order_id: order_id
      line: line
      order_date: { references: calendar }
    measures:
      quantity: quantity
      revenue: { sql: quantity * unit_price, type: "decimal128(12,2)", nullable: false }
    lookups:
      customer:
        dimension: customer
        on: { customer_id: customer_id }
        asOf: order_date
        unmatched: fail
      product:
        dimension: product
        on: { sku: sku }
        unmatched: unknown
    distribution: { key: order_id }
    sortKey: [order_date]

checks:
  quantities_are_positive: select order_id, line from sales where quantity <= 0

analyses:
  revenue_by_segment: |
    select c.segment, sum(s.revenue) as revenue
    from sales s
    join customer c on c.customer_key = s.customer_key
    group by c.segment
    order by c.segment
  revenue_by_category: |
    select p.category, sum(s.revenue) as revenue
    from sales s
    join product p on p.product_key = s.product_key
    group by p.category
    order by revenue desc
