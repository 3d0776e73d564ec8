import type { Audience } from 'fanline/react';
import { Globe, Lock, Star, Users, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

const AUDIENCES: Record<Audience, { name: string; Icon: LucideIcon }> = {
  PUBLIC: { name: 'Everyone', Icon: Globe },
  FOLLOWERS: { name: 'Followers', Icon: Users },
  CLOSE_FRIENDS: { name: 'Close friends', Icon: Star },
  ONLY_ME: { name: 'Only me', Icon: Lock },
};

export function AudienceChip({ audience }: { audience: Audience }): ReactNode {
  const { name, Icon } = AUDIENCES[audience];
  return (
    <span className="chip">
      <Icon size={13} /> {name}
    </span>
  );
}

export function AudiencePicker({
  value,
  onChange,
}: {
  value: Audience;
  onChange: (audience: Audience) => void;
}): ReactNode {
  const { Icon } = AUDIENCES[value];
  return (
    <span className="audience">
      <Icon size={16} />
      <select
        aria-label="Audience"
        value={value}
        onChange={(event) => onChange(event.target.value as Audience)}
      >
        {Object.entries(AUDIENCES).map(([audience, { name }]) => (
          <option key={audience} value={audience}>
            {name}
          </option>
        ))}
      </select>
    </span>
  );
}
