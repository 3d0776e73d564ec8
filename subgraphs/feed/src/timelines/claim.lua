-- Starts a fill with an empty timeline that takes pushes. Returns 0 if one with this stamp exists or is being filled.
local key, token, stamp, ms = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

local server = this_server()
local header = redis.call('LINDEX', key, -1)
if header and server_of(header) == server and stamp_of(header) == stamp then return 0 end

redis.call('DEL', key)
redis.call('RPUSH', key, string.rep('\0', 16) .. server .. token .. stamp)
redis.call('PEXPIRE', key, ms)
return 1
