-- Starts fills, each with an empty timeline that takes pushes. A key has three arguments: `token`, `stamp` and `ms`. For
-- each, it returns 0 if a timeline with this stamp exists or is being filled.
local server = this_server()

local function claim(key, token, stamp, ms)
  local header = redis.call('LINDEX', key, -1)
  if header and server_of(header) == server and stamp_of(header) == stamp then return 0 end

  if header then redis.call('DEL', key) end
  redis.call('RPUSH', key, string.rep('\0', 16) .. server .. token .. stamp)
  redis.call('PEXPIRE', key, ms)
  return 1
end

return for_each_key(claim)
