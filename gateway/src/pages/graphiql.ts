/** The page's only script is a local file; the token, if any, is data in an attribute. */
export const graphiqlPage = (token = ''): string => `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Fanline GraphiQL</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="graphiql/main.css" />
  </head>
  <body style="margin: 0">
    <div id="graphiql" style="height: 100vh" data-token="${encodeURIComponent(token)}"></div>
    <script type="module" src="graphiql/main.js"></script>
  </body>
</html>
`;
