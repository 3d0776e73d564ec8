-- Removes timelines, claims included.
return redis.call('DEL', unpack(KEYS))
