-- Returns an app's counts, each as its 16-byte field and 4 bytes of count.
local fields, packed = redis.call('HGETALL', KEYS[1]), {}
for index = 1, #fields, 2 do
  local count = math.min(tonumber(fields[index + 1]), 0xffffffff)
  packed[#packed + 1] = fields[index] .. struct.pack('>I4', count)
end
return table.concat(packed)
