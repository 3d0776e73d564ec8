-- Adds a scroll to a reader's hash, and removes those that have expired or are too many.
-- ARGV: the scroll's id, its picks, the oldest id to keep, how many to keep, and the hash's life in milliseconds.
-- Ids have one length and start with their time, so they sort as texts.
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('PEXPIRE', KEYS[1], ARGV[5])
local ids = redis.call('HKEYS', KEYS[1])
table.sort(ids)
for at, id in ipairs(ids) do
  if id ~= ARGV[1] and (id < ARGV[3] or at <= #ids - tonumber(ARGV[4])) then
    redis.call('HDEL', KEYS[1], id)
  end
end
