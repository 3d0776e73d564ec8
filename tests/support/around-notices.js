// A plugin by which a test in the server's own process can act just before and after the query of a notice.
export default [
  {
    async requestDidStart({ contextValue: { transport } }) {
      const after = transport === 'notice' && (await globalThis.beforeNotice?.());
      return { willSendResponse: async () => after && after() };
    },
  },
];
