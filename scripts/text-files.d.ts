// The build turns these files into strings (scripts/bundle.js).
declare module '*.lua' {
  const text: string;
  export default text;
}
declare module '*.graphql' {
  const text: string;
  export default text;
}
declare module '*.css';
