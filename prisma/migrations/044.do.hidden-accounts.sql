-- Suggestions and trends ask which of thousands of accounts are hidden, and in most apps few are.
CREATE INDEX CONCURRENTLY users_hidden ON users (id) WHERE is_private OR suspended OR limited OR deleted;
