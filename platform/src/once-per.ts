/** Makes `create` run once for each owner, so that a module can keep state without a global. */
export function oncePer<Owner extends object, Value>(
  create: (owner: Owner) => Value,
): (owner: Owner) => Value {
  const made = new WeakMap<Owner, Value>();
  return (owner) => {
    let value = made.get(owner);
    if (value === undefined) made.set(owner, (value = create(owner)));
    return value;
  };
}
