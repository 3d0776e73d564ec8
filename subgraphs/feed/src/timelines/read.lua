-- Reads several timelines. Each has three arguments: `before`, `count` and `ttl`. For each, it returns the stamp, the
-- floor and up to `count` entries older than `before`, or nil if nothing may be served.
local server = this_server()

local function read(key, before, count, ttl)
  local header = redis.call('LINDEX', key, -1)
  if not header or token_of(header) ~= FINISHED or server_of(header) ~= server then return false end
  if ttl ~= '0' then redis.call('EXPIRE', key, ttl) end

  local entries = redis.call('LLEN', key) - 1
  local first = first_older(key, before, entries)
  local last = math.min(first + count, entries) - 1
  local found = last >= first and table.concat(redis.call('LRANGE', key, first, last)) or ''
  return { stamp_of(header), floor_of(header), found }
end

return for_each_key(read)
