# Build from the repository's root. EXTRAS=celery,hf,openai gives the judge's image, with torch.
FROM python:3.13-slim AS build
ARG EXTRAS=serve
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY kgguard kgguard
COPY cypher cypher
COPY workers workers
RUN python -m venv /opt/kgguard \
    && /opt/kgguard/bin/pip install --no-cache-dir --constraint requirements.lock ".[${EXTRAS}]"

FROM python:3.13-slim
RUN useradd --create-home --uid 10001 kgguard \
    && install -d -o kgguard -g kgguard /data /home/kgguard/.cache
COPY --from=build /opt/kgguard /opt/kgguard
ENV PATH=/opt/kgguard/bin:$PATH PYTHONUNBUFFERED=1 NUMBA_CACHE_DIR=/home/kgguard/.cache/numba
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["kgguard"]
CMD ["serve", "--host", "0.0.0.0"]
