-- Returns the stamp, the floor and up to `count` entries older than `before`, or nil if nothing may be served.
local key, before, count, ttl = KEYS[1], ARGV[1], tonumber(ARGV[2]), ARGV[3]

local header = redis.call('LINDEX', key, -1)
if not header or token_of(header) ~= FINISHED or server_of(header) ~= this_server() then return nil end
if ttl ~= '0' then redis.call('EXPIRE', key, ttl) end

local entries = redis.call('LLEN', key) - 1
local first = first_older(key, before, entries)
local last = math.min(first + count, entries) - 1
local found = last >= first and table.concat(redis.call('LRANGE', key, first, last)) or ''
return { stamp_of(header), floor_of(header), found }
