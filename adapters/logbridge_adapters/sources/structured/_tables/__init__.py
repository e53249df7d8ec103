"""What the formats of tables and JSON share: records, their layout, and their rows."""
