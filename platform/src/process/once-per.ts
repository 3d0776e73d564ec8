const originals = new WeakMap<object, object>();

/** A copy of an owner with some changes. For `oncePer`, it is the same owner as the original. */
export function copyOfOwner<Owner extends object>(original: Owner, changes: Partial<Owner>): Owner {
  const copy = { ...original, ...changes };
  originals.set(copy, original);
  return copy;
}

/** Makes `create` run once for each owner, so that a module can keep state without a global. */
export function oncePer<Owner extends object, Value>(
  create: (owner: Owner) => Value,
): (owner: Owner) => Value {
  const made = new WeakMap<Owner, Value>();
  return function valueOf(owner): Value {
    let value = made.get(owner);
    if (value !== undefined) return value;
    const original = originals.get(owner) as Owner | undefined;
    made.set(owner, (value = original ? valueOf(original) : create(owner)));
    return value;
  };
}
