// What the demo's generated names and posts are made of.

export const COLOURS = [
  'Amber',
  'Cobalt',
  'Coral',
  'Indigo',
  'Ivory',
  'Jade',
  'Ochre',
  'Olive',
  'Plum',
  'Slate',
  'Teal',
];
export const ANIMALS = [
  'Badger',
  'Crane',
  'Gecko',
  'Heron',
  'Ibex',
  'Lynx',
  'Marten',
  'Newt',
  'Otter',
  'Puffin',
  'Stoat',
  'Tapir',
  'Wren',
];
export const HOBBIES = [
  'sourdough',
  'trail running',
  'film photography',
  'chess',
  'bird watching',
  'pottery',
  'bouldering',
  'sea swimming',
  'woodwork',
  'sketching',
];
export const OPENINGS = [
  'Spent the whole morning on',
  'Week three of',
  'Talked a friend into',
  'Rainy day, so back to',
  'Finally made time for',
  'A year ago today I took up',
  'Stayed up far too late reading about',
];
export const ENDINGS = [
  'Slow progress is still progress.',
  'Everything I read beforehand was wrong.',
  'Any tips for a beginner?',
  'Best hour of my week.',
  'The second attempt went much better.',
  'I need a bigger shelf for all this.',
  'Same time next Sunday, if anyone wants to join.',
  'Nobody warned me how quiet it makes your head.',
];

export const ANSWERS = [
  'Same here.',
  'How long did that take you?',
  'Count me in for next time.',
  'It gets easier after the first month.',
  'I would love to see a picture.',
];

export const PLANS = [
  'Easy loop of the lake on Saturday. Who is in?',
  'Hill repeats tomorrow, so bring a lamp.',
  'The river path is flooded; we start from the bridge.',
  'Someone left a green jacket at the track.',
];
export const VERDICTS = [
  'The last ten minutes make up for the slow start.',
  'Better the second time.',
  'Can anyone explain the scene with the lighthouse?',
  'The music stayed with me all week.',
];
export const ANNOUNCEMENTS = [
  'Every account, space and post here is generated.',
  'Only moderators post in this channel, and members may reply.',
  'Demo runners takes new members. Ask to join.',
];
