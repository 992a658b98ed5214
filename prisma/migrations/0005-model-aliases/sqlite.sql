-- CreateTable
CREATE TABLE "leafwise_alias_entry" (
    "alias" TEXT NOT NULL,
    "step" INTEGER NOT NULL,
    "isCurrent" BOOLEAN NOT NULL,
    "rollbackStep" INTEGER,
    "isRollback" BOOLEAN NOT NULL,
    "modelId" TEXT,
    "modelName" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "modelFile" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,

    PRIMARY KEY ("alias", "step"),
    CONSTRAINT "leafwise_alias_entry_modelId_fkey" FOREIGN KEY ("modelId") REFERENCES "leafwise_model" ("id") ON DELETE SET NULL ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "leafwise_alias_entry_modelId_idx" ON "leafwise_alias_entry"("modelId");
