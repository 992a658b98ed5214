// An Apollo server with one constant resolver. It sends its URL to the parent process.
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';

const apollo = new ApolloServer({
  typeDefs: 'type Query { prediction: String }',
  resolvers: { Query: { prediction: () => 'yes' } },
});
const { url } = await startStandaloneServer(apollo, { listen: { host: '127.0.0.1', port: 0 } });
process.send(new URL(url).origin);
