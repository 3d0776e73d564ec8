-- Appends the 4-byte prints that a reader's string lacks, and keeps its end.
local prints, most_bytes, life_ms = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local seen = redis.call('GET', KEYS[1]) or ''
local parts = { seen }
for at = 1, #prints, 4 do
  local one = prints:sub(at, at + 3)
  if not seen:find(one, 1, true) then parts[#parts + 1] = one end
end
redis.call('SET', KEYS[1], table.concat(parts):sub(-most_bytes), 'PX', life_ms)
