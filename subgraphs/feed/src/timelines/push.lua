-- Inserts one entry into each timeline that exists, finished or not and whatever its stamp.
-- Returns how many took it.
local entry, cap, slack = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local function insert_in_place(key)
  if is_newer(floor_of(redis.call('LINDEX', key, -1)), entry) then return nil end
  local index = first_older(key, entry, redis.call('LLEN', key) - 1)
  if index > 0 and redis.call('LINDEX', key, index - 1) == entry then return nil end
  return redis.call('LINSERT', key, 'BEFORE', redis.call('LINDEX', key, index), entry)
end

local function trim(key)
  local header = redis.call('LINDEX', key, -1)
  redis.call('LSET', key, cap, redis.call('LINDEX', key, cap - 1) .. string.sub(header, 17))
  redis.call('LTRIM', key, 0, cap)
end

local written = 0
for _, key in ipairs(KEYS) do
  local head = redis.call('LINDEX', key, '0')
  if head then
    local length
    if #head == 16 and is_newer(entry, head) then length = redis.call('LPUSH', key, entry) else length = insert_in_place(key) end
    if length then
      written = written + 1
      if length - 1 > cap + slack then trim(key) end
    end
  end
end
return written
