-- Takes, renews or gives up the lead, unless another coordinator has it.
local lead, coordinator, term = KEYS[1], ARGV[1], ARGV[2]

local holder = redis.call('GET', lead)
if holder and holder ~= coordinator then
  return 0
end
if term == '0' then
  redis.call('UNLINK', lead)
else
  redis.call('SET', lead, coordinator, 'PX', term)
end
return 1
