FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm run build
# Leaving out optional packages drops Prisma's command line, which only the build needs.
RUN rm -rf node_modules && npm ci --omit=dev --omit=optional --workspaces=false --ignore-scripts --no-audit --no-fund

FROM node:22-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/cli/bin cli/bin
COPY --from=build /app/cli/dist cli/dist
RUN ln -s /app/cli/bin/fanline.js /usr/local/bin/fanline
ENV HOST=0.0.0.0 PORT=4000
USER 1000:1000
EXPOSE 4000
HEALTHCHECK --interval=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["fanline"]
CMD ["serve"]
