-- Gives the picks of one scroll, or nothing. ARGV: the scroll's id.
return redis.call('HGET', KEYS[1], ARGV[1])
