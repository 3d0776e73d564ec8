-- A timeline is a list: 16-byte entries (post id, author id), newest first, and then one header, which is longer.
-- The header is the floor (16 bytes), the server's replication id (40), the fill token (16) and the stamp.
local FINISHED = '----------------'

local function floor_of(header) return string.sub(header, 1, 16) end
local function server_of(header) return string.sub(header, 17, 56) end
local function token_of(header) return string.sub(header, 57, 72) end
local function stamp_of(header) return string.sub(header, 73) end

-- The id changes with every restart, restore and failover, after which a timeline may have missed pushes.
local function this_server()
  return string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')
end

-- Lua's own comparison of strings follows the locale, and its numbers hold only 53 bits.
local function is_newer(a, b)
  local a1, a2, a3, a4 = struct.unpack('>I4I4I4I4', a)
  local b1, b2, b3, b4 = struct.unpack('>I4I4I4I4', b)
  if a1 ~= b1 then return a1 > b1 end
  if a2 ~= b2 then return a2 > b2 end
  if a3 ~= b3 then return a3 > b3 end
  return a4 > b4
end

-- The index of the first entry older than the given one, or of the header.
local function first_older(key, entry, entries)
  local low, high, middle = 0, entries, 0
  while low < high do
    if is_newer(entry, redis.call('LINDEX', key, middle)) then high = middle else low = middle + 1 end
    -- The place is nearly always close to the head, so the probes start there and widen.
    middle = math.min(math.floor((low + high) / 2), 2 * low)
  end
  return low
end

-- Calls the function with each key and that key's equal part of the arguments, and gives the list of its answers.
local function for_each_key(answer)
  local answers, each = {}, #ARGV / #KEYS
  for index, key in ipairs(KEYS) do answers[index] = answer(key, unpack(ARGV, (index - 1) * each + 1, index * each)) end
  return answers
end
