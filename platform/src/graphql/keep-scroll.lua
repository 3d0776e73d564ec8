-- Adds a scroll to a list's hash, and removes those that have expired or are too many.
-- If an earlier scroll serves in its place, it gives that one's id and picks.
-- Ids have one length and start with their time, so they sort as texts.
local id, picks, oldest, most, life_ms = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
-- Only for a list that readers share. Its newest scroll serves again if it has the same picks and is no older than
-- `recent`, or if `crowd` scrolls are kept and it is no older than `fresh`.
local recent, fresh, crowd = ARGV[6], ARGV[7], tonumber(ARGV[8])

local ids = redis.call('HKEYS', KEYS[1])
table.sort(ids)
local newest = ids[#ids]
if recent and newest and newest >= recent then
  local kept = redis.call('HGET', KEYS[1], newest)
  if kept == picks or (#ids >= crowd and newest >= fresh) then
    return { newest, kept }
  end
end

for at, other in ipairs(ids) do
  if other < oldest or at <= #ids + 1 - most then
    redis.call('HDEL', KEYS[1], other)
  end
end
redis.call('HSET', KEYS[1], id, picks)
redis.call('PEXPIRE', KEYS[1], life_ms)
return false
