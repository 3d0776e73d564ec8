-- Ends fills by merging their entries with those pushed since the claim. A key has four arguments: `token`, `floor`, `filled`
-- and `ttl`. For each, it returns 0 if the claim was lost.
local server = this_server()

local function finish(key, token, floor, filled, ttl)
  local header = redis.call('LINDEX', key, -1)
  if not header or token_of(header) ~= token or server_of(header) ~= server then return 0 end
  -- Pushes may have trimmed the claim, and what they cut is in neither list.
  if is_newer(floor_of(header), floor) then floor = floor_of(header) end

  local pushed = redis.call('LRANGE', key, 0, -2)
  local merged, next_pushed, next_filled = {}, 1, 1
  while true do
    local a = pushed[next_pushed]
    local b = next_filled < #filled and string.sub(filled, next_filled, next_filled + 15) or nil
    local entry = (a and (not b or is_newer(a, b))) and a or b
    if not entry then break end
    merged[#merged + 1] = entry
    if entry == a then next_pushed = next_pushed + 1 end
    if entry == b then next_filled = next_filled + 16 end
  end
  while #merged > 0 and is_newer(floor, merged[#merged]) do merged[#merged] = nil end
  merged[#merged + 1] = floor .. server_of(header) .. FINISHED .. stamp_of(header)

  redis.call('DEL', key)
  redis.call('RPUSH', key, unpack(merged))
  redis.call('EXPIRE', key, ttl)
  return 1
end

return for_each_key(finish)
